"""Converts files to Parquet with the Python readers, for the benchmark.

Prints the peers that are installed, then answers each line of JSON with the seconds that the conversion took.
"""
import importlib
import json
import sys
import time


def load(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


pl, csv, pa_json, parquet, fastexcel = map(load, ["polars", "pyarrow.csv", "pyarrow.json", "pyarrow.parquet", "fastexcel"])


def with_pyarrow(path, out, dialect):
    if path.endswith(".jsonl"):
        table = pa_json.read_json(path)
    else:
        table = csv.read_csv(
            path,
            csv.ReadOptions(
                encoding=dialect.get("encoding", "utf8"),
                skip_rows=dialect.get("linesAbove", 0),
                autogenerate_column_names="linesAbove" in dialect,
            ),
            csv.ParseOptions(delimiter=dialect.get("delimiter", ",")),
            csv.ConvertOptions(decimal_point=dialect.get("decimal", ".")),
        )
    parquet.write_table(table, out)
    return table.num_rows


def with_polars(path, out, dialect):
    if path.endswith(".jsonl"):
        frame = pl.read_ndjson(path, schema_overrides={"time": pl.Datetime("ms", "UTC")})
    else:
        frame = pl.read_csv(
            path,
            separator=dialect.get("delimiter", ","),
            decimal_comma=dialect.get("decimal") == ",",
            encoding=dialect.get("encoding", "utf8"),
            skip_lines=dialect.get("linesAbove", 0),
            has_header="linesAbove" not in dialect,
            try_parse_dates=True,
        )
    frame.write_parquet(out, compression="lz4")
    return frame.height


def with_calamine(path, out, _dialect):
    frame = pl.read_excel(path, engine="calamine")
    frame.write_parquet(out, compression="lz4")
    return frame.height


peers = {"pyarrow": csv and with_pyarrow, "polars": pl and with_polars, "calamine": pl and fastexcel and with_calamine}
print(json.dumps([name for name, convert in peers.items() if convert]), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    start = time.perf_counter()
    try:
        rows = sum(peers[request["peer"]](path, out, request["dialect"]) for path, out in request["files"])
        print(json.dumps({"seconds": time.perf_counter() - start, "rows": rows}), flush=True)
    except Exception as error:
        print(json.dumps({"error": str(error).split("\n")[0]}), flush=True)

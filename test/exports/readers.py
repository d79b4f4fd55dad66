# Stores a table of every type at the server in argv[1], and reads it back with each library.
import io, json, sys
from datetime import datetime, timedelta, timezone
from urllib.parse import quote
from urllib.request import Request, urlopen, urlretrieve
import duckdb, openpyxl, pandas as pd, polars as pl, pyarrow as pa, pyarrow.parquet as pq
from polars.testing import assert_frame_equal

SERVER = sys.argv[1]


def post(path, body, kind="application/json"):
    headers = {"content-type": kind, "x-ni-api-key": "ours"}
    return urlopen(Request(f"{SERVER}/nidataframe/v1/{path}", body, headers)).read()


def url(file, query=""):
    return f"{SERVER}/api/v1/exports/{quote(file)}?key=their+s/=&{query}"


def tables(name, query=""):
    parquet, arrow = (io.BytesIO(urlopen(url(f"{name}.{kind}", query)).read()) for kind in ["parquet", "arrow"])
    return [pq.read_table(parquet), pa.ipc.open_file(arrow).read_all()]


# Enough rows for several row groups and record batches. The second is at 01:00 UTC, when Berlin's clocks go back.
ROWS = 150_000
START = datetime(2026, 10, 25, 0, 59, 59, tzinfo=timezone.utc)
cycle = lambda values, kind: pa.array((values * ROWS)[:ROWS], kind)
COLUMNS = [
    ("time", "TIMESTAMP", pa.array([START + timedelta(seconds=n) for n in range(ROWS)], pa.timestamp("ms", "UTC"))),
    ("ok", "BOOL", cycle([True, None, False], pa.bool_())),
    ("n", "INT32", cycle([-(2**31), 7, None, 2**31 - 1], pa.int32())),
    ("big", "INT64", cycle([2**53 + 1, None, -(2**63)], pa.int64())),
    ("single", "FLOAT32", cycle([0.1, None], pa.float32())),
    ("Größe", "FLOAT64", cycle([0.1 + 0.2, float("inf"), None, 5e-324, -1.5], pa.float64())),
    ("note", "STRING", cycle(["=1+1", "", None, 'a "µ",\nand a good deal more 😀'], pa.string())),
]
want = pa.table({name: values for name, _, values in COLUMNS})
PROPERTIES = {"Serial": "SN-µ1", "pandas": "not JSON"}
columns = [{"name": name, "dataType": kind, "columnType": "NULLABLE"} for name, kind, _ in COLUMNS]
columns[0]["columnType"] = "INDEX"
columns[5]["properties"] = {"unit": "µm", "probe": "7"}
created = post("tables", json.dumps({"name": "run 1.a", "columns": columns, "properties": PROPERTIES}).encode())
stream = io.BytesIO()
with pa.ipc.new_stream(stream, want.schema) as writer:
    writer.write_table(want)
post(f"tables/{json.loads(created)['id']}/data", stream.getvalue(), "application/vnd.apache.arrow.stream")
post("tables", json.dumps({"name": "counts", "columns": [{"name": "n", "dataType": "INT64", "columnType": "INDEX"}]}).encode())

for got in tables("run 1.a"):
    got.validate(full=True)
    assert got.equals(want) and got["time"].num_chunks > 1
    assert got.field("Größe").metadata == {b"unit": "µm".encode(), b"probe": b"7"}
    assert got.schema.metadata[b"Serial"].decode() == "SN-µ1"
for got in tables("run 1.a", "take=0"):
    assert got.equals(want.slice(0, 0))

for got in [pl.read_parquet(url("run 1.a.parquet")), pl.read_ipc(url("run 1.a.arrow"))]:
    assert_frame_equal(got, pl.from_arrow(want), check_exact=True)
urlretrieve(url("run 1.a.parquet"), "run.parquet")
assert duckdb.sql("SELECT count(*), (SELECT count(*) FROM (FROM want EXCEPT FROM 'run.parquet')) FROM 'run.parquet'").fetchone() == (ROWS, 0)

frame = pd.read_parquet(f"{SERVER}/api/v1/exports/run%201.a.parquet", storage_options={"x-ni-api-key": "ours"}, dtype_backend="pyarrow")
assert frame.attrs == {"units": {"Größe": "µm"}, "properties": PROPERTIES} and frame["big"][0] == 2**53 + 1
for read, kind in [(pd.read_parquet, "parquet"), (pd.read_feather, "arrow")]:
    for query in ["take=3", "sql=" + quote('FROM "run 1.a" ORDER BY time LIMIT 3')]:
        plain = read(url(f"run 1.a.{kind}", query))
        assert plain["big"].tolist() == [2**53 + 1, pd.NA, -(2**63)] and plain.attrs == frame.attrs
    assert read(url(f"counts.{kind}"))["n"].dtype == "int64"

for zone, shown in [("europe/berlin", ["02:59:59+02:00", "02:00:00+01:00"]), ("UTC-3", ["21:59:59-03:00", "22:00:00-03:00"])]:
    for read, kind in [(pd.read_parquet, "parquet"), (pd.read_feather, "arrow")]:
        assert [str(time)[11:] for time in read(url(f"run 1.a.{kind}", f"take=2&timeZone={zone}"))["time"]] == shown
    assert pl.read_parquet(url("run 1.a.parquet", f"take=2&timeZone={zone}"))["time"][0].isoformat()[11:] == shown[0]

LOCAL = "sql=" + quote("""SELECT time AT TIME ZONE 'Europe/Berlin' AS local FROM "run 1.a" ORDER BY time LIMIT 1""")
for got in tables("local", LOCAL):
    assert got["local"].to_pylist() == [datetime(2026, 10, 25, 2, 59, 59)]
urlretrieve(url("local.parquet", LOCAL), "local.parquet")
assert duckdb.sql("SELECT typeof(local) FROM 'local.parquet'").fetchone() == ("TIMESTAMP",)

text = pd.read_csv(url("run 1.a.csv", "take=4&exact=true"), keep_default_na=False)
assert list(text["note"]) == [note or "" for note in want["note"][:4].to_pylist()]
book = openpyxl.load_workbook(io.BytesIO(urlopen(url("run 1.a.xlsx", "take=1&columns=time,Gr%C3%B6%C3%9Fe&timeZone=Europe/Berlin")).read()))
assert list(book["Sheet1"].values) == [("time", "Größe"), ("Europe/Berlin", "µm"), (datetime(2026, 10, 25, 2, 59, 59), 0.1 + 0.2)]
assert {("Serial", "SN-µ1", None), ("probe", "7", "Größe")} < set(book["Properties"].values)
print("all read", end="")

"""Makes the inputs of the formats' benchmark, and times the Python readers on them.

formats.py make NAME PATH [SCALE] writes an input. formats.py read NAME PATH prints the peer and its best seconds of two.
"""
import io
import json
import random
import re
import struct
import sys
import time
import zipfile

random.seed(2027)


def readings(count):
    import numpy as np
    import pyarrow as pa

    generator = np.random.default_rng(2027)
    floats = {f"v{at}": generator.normal(3.3, 0.1, count).round(4) for at in range(5)}
    time_column = pa.array(np.arange(count) * 1000 + 1_780_000_000_000, pa.timestamp("ms"))
    states = generator.choice(["idle", "load", "rest"], count)
    return pa.table({"time": time_column, "n": np.arange(count), **floats, "state": states})


def make_parquet(path, scale):
    import pyarrow.parquet as parquet

    parquet.write_table(readings(2_000_000 * scale), path)


def make_zip(path, scale):
    import pyarrow.csv as csv

    text = io.BytesIO()
    csv.write_csv(readings(250_000 * scale), text, csv.WriteOptions(quoting_style="none"))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for day in range(4):
            archive.writestr(f"day{day}.csv", text.getvalue())


def make_ods(path, _scale):
    """Takes the indentation out of the file that SheetJS wrote, since calamine refuses it and LibreOffice writes none."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, re.sub(rb">\s+<", b"><", content))


def make_stdf(path, scale, part_count=2_000, test_count=500):
    """Four sites at once. Each result has its test's name, limits and unit, as most testers write it."""

    def record(kind, subtype, body):
        return struct.pack("<HBB", len(body), kind, subtype) + body

    def text(value):
        return bytes([len(value)]) + value.encode()

    def result(test, site):
        start = struct.pack("<IBBBBf", 1000 + test, 1, site, 0, 0, random.gauss(3.3, 0.1))
        limits = struct.pack("<Bbbbff", 2, 0, 0, 0, 3.0, 3.6)
        return record(15, 10, start + text(f"Output level {test} <> VOH_PIN{test}") + text("") + limits + text("V"))

    touchdowns = [b"".join(result(test, site) for test in range(test_count) for site in range(4)) for _ in range(100)]
    with open(path, "wb") as file:
        file.write(record(0, 10, b"\2\4") + record(1, 10, struct.pack("<IIB3sHs", 0, 1_780_000_000, 1, b"P  ", 0, b" ") + text("L1")))
        for first in range(0, part_count * scale, 4):
            file.writelines(record(5, 10, bytes([1, site])) for site in range(4))
            file.write(touchdowns[first // 4 % len(touchdowns)])
            for site in range(4):
                fixed = struct.pack("<BBBHHHhhI", 1, site, 0, test_count, 1, 1, first % 250 + site, first // 250, 900)
                file.write(record(5, 20, fixed + text(str(first + site))))
        file.write(record(1, 20, struct.pack("<I", 1_780_003_600)))


def write_units(path, start, unit, step, end, count):
    with open(path, "w") as file:
        file.write(start)
        for serial in range(count):
            steps = "".join(step.format(test=test, value=round(random.gauss(3.3, 0.1), 6)) for test in range(200))
            file.write(unit.format(serial=serial, steps=steps))
        file.write(end)


def make_teststand(path, scale):
    def prop(name, value):
        return f"<Prop Name='{name}' Type='String' Flags='0x0'>\n<Value>{value}</Value>\n</Prop>\n"

    def group(name, *props):
        return f"<Prop Name='{name}' Type='Obj' Flags='0x0'>\n{''.join(props)}</Prop>\n"

    result = prop("Status", "Passed") + prop("Numeric", "{value}") + prop("Units", "V") + prop("Comp", "GELE")
    rest = group("TS", prop("StepName", "Level {test}")) + group("Limits", prop("Low", 3), prop("High", 3.6))
    step = f"<Value><Prop Type='TEResult'>{result}{rest}</Prop></Value>"
    main = group("TS", group("SequenceCall", group("ResultList", "{steps}")))
    unit = f"<Report Type='UUT' UUTResult='Passed'>{group('UUT', prop('SerialNumber', '{serial}'))}<Prop Type='TEResult'>{main}</Prop></Report>"
    write_units(path, "<Reports>", unit, step, "</Reports>", 100 * scale)


def make_atml(path, scale):
    datum = '<c:Datum xsi:type="c:double" value="{}" nonStandardUnit="V"/>'
    limits = "".join(f'<c:Limit comparator="{sign}">{datum.format(limit)}</c:Limit>' for sign, limit in [("GE", 3), ("LE", 3.6)])
    step = (
        '<Test name="Level {test}"><Outcome value="Passed"/><TestResult name="Numeric">'
        f"<TestData>{datum.format('{value}')}</TestData><TestLimits><Limits><c:LimitPair>{limits}</c:LimitPair></Limits></TestLimits>"
        "</TestResult></Test>\n"
    )
    unit = '<TestResults><ResultSet><Outcome value="Passed"/>{steps}</ResultSet><UUT><c:SerialNumber>{serial}</c:SerialNumber></UUT></TestResults>'
    start = '<TestResultsCollection xmlns="urn:IEEE-1636.1:2013:TestResults" xmlns:c="urn:c" xmlns:xsi="urn:xsi">'
    write_units(path, start, unit, step, "</TestResultsCollection>", 100 * scale)


def make_openhtf(path, scale):
    step = '"v{test}":{{"outcome":"PASS","validators":["3 <= x <= 3.6"],"units":{{"name":"volt","suffix":"V"}},"measured_value":{value}}},'
    unit = '{{"dut_id":"{serial}","start_time_millis":1780000000000,"outcome":"PASS","phases":[{{"name":"levels","measurements":{{{steps}"last":{{}}}}}}]}}\n'
    write_units(path, "", unit, step, "", 500 * scale)


def with_calamine(path):
    import polars
    from python_calamine import CalamineWorkbook

    names, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    polars.DataFrame(rows, names, orient="row").write_parquet(path + ".out", compression="lz4")


def with_pandas(path):
    import pandas

    pandas.read_html(path, flavor="lxml", header=0)[0].to_parquet(path + ".out")


def with_lxml(path):
    from lxml import etree

    etree.parse(path)


def with_json(path):
    with open(path) as file:
        return [json.loads(line) for line in file]


def with_polars(path):
    import polars

    polars.read_parquet(path).write_parquet(path + ".out", compression="lz4")


def with_pyarrow(path):
    import pyarrow.csv as csv
    import pyarrow.parquet as parquet

    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            parquet.write_table(csv.read_csv(archive.open(name)), path + ".out")


def with_pystdf(path):
    from pystdf.IO import Parser

    with open(path, "rb") as file:
        Parser(inp=file).parse()


PEERS = {
    **dict.fromkeys(["xls", "xlsb", "ods"], with_calamine),
    **dict.fromkeys(["spreadsheetml", "teststand", "atml"], with_lxml),
    "html": with_pandas,
    "zip": with_pyarrow,
    "parquet": with_polars,
    "stdf": with_pystdf,
    "openhtf": with_json,
}

action, name, path, *scale = sys.argv[1:]
if action == "make":
    globals()[f"make_{name}"](path, int(scale[0]) if scale else 1)
else:
    seconds = []
    # The first run also loads the libraries. A second is not worth its time where that is long.
    while len(seconds) < 2 and sum(seconds) < 8:
        start = time.perf_counter()
        PEERS[name](path)
        seconds.append(time.perf_counter() - start)
    print(PEERS[name].__name__.removeprefix("with_"), f"{min(seconds):.2f}")

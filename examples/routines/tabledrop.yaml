# yaml-language-server: $schema=../../docs/config.schema.json
#
# One routine for each step, with made-up inputs. In this folder:
#   tabledrop preview quarters.csv --routine pivot
# Give a routine `watch: ./inbox` and `tabledrop serve` runs it on every file dropped there.

schemas:
  board: { volts: FLOAT64, cycles: INT32, firmware: { type: STRING, size: 8 } }

routines:
  - name: pivot
    files: quarters.csv
    steps:
      - pivot:
          into: { Quantity: "Q*" }
          nameColumn: Quarter

  - name: table-to-stream
    files: boards.csv
    steps:
      - table-to-stream: { id: serial }

  - name: stream-to-table
    files: stream.csv
    steps:
      - stream-to-table: { id: serial, schema: board }

  - name: meta-pivot
    files: prices.csv
    steps:
      - meta-pivot:
          as: { price: decimal }
          omit: [fieldNo]

  - name: csv-join
    files: events.csv
    steps:
      - csv-join: { columns: [door, state], windowType: SECONDS, window: 5 }

  - name: sql
    files: boards.csv
    steps:
      - sql: SELECT serial, volts * 1000 AS millivolts FROM input WHERE state = 'pass'

  - name: every-field
    files: channels.csv
    steps:
      - table-to-stream: { id: time }
      - name: calibrate
        comment: One calculation for every channel, however many the file has.
        sql: SELECT ID, FIELD, VALUE::DOUBLE * 2 + 0.5 AS VALUE FROM input
      - stream-to-table: { schema: input }

  - name: profile
    files: boards.csv
    steps:
      - table-to-stream
      - sql: |
          WITH counts AS (SELECT FIELD, VALUE, count(*) AS n FROM input GROUP BY ALL)
          SELECT FIELD AS name,
                 sum(n) AS count,
                 coalesce(sum(n) FILTER (VALUE IS NULL), 0) AS nulls,
                 count(VALUE) AS distinct_values,
                 array_to_string(min_by(VALUE, (-n, VALUE), 3) FILTER (VALUE IS NOT NULL), ', ') AS most_common
          FROM counts GROUP BY FIELD ORDER BY FIELD

  - name: command
    files: "*.kv"
    command: [node, convert.mjs]

  # tabledrop ingest stations --routine stations
  - name: stations
    watch: ./stations
    pathFields: "{station}/{serial}.csv"
    table:
      append: true
      propertyColumns: [Result]

routines:
  - name: logger
    watch: ./logs
    read:
      timestamp: { from: [Datum, Uhrzeit], name: time }
      timeZone: Europe/Berlin

routines:
  - name: tested
    watch: ./units
    pathFields: "{station}/{serial}.csv"
    result: { serialNumber: "{serial}", status: "{Result}" }

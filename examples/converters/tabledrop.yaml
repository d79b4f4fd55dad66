routines:
  - name: hdf5
    watch: ./inbox
    files: "*.h5"
    command: [python3, hdf5.py]

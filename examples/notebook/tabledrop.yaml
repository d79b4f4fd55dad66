routines:
  - name: notebook
    upload: true
    watch: ./inbox
    files: "*.csv"
    run: [papermill, load.ipynb, --no-progress-bar, -y, "file_ids: ['{fileId}']"]

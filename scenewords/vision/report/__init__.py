"""The output files of a run: result.json, model.npz and report.html."""

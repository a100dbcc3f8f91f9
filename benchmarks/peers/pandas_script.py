"""The script that `staffcast score` replaces: pandas, then the scikit-learn or Keras original."""

import json
import sys
from pathlib import Path

import joblib
import pandas as pd

bundle, source, destination = map(Path, sys.argv[1:])
manifest = json.loads((bundle / "manifest.json").read_text())
table = pd.read_csv(source)
columns = {}
for field in manifest["inputs"]:
    column = table[field["header"]]
    if field["kind"] == "category":
        codes = {text: code for code, text in enumerate(field["categories"])}
        column = column.map(codes).fillna(len(codes)).mask(column.isna())
    elif not pd.api.types.is_numeric_dtype(column):
        column = column.map({"Yes": 1, "No": 0, "yes": 1, "no": 0})
    columns[field["name"]] = column
matrix = pd.DataFrame(columns).to_numpy("float32")

if manifest["task"] == "attrition":
    probabilities = joblib.load(bundle / "gbt.joblib").predict_proba(matrix)[:, 1]
else:
    from staffcast_training.chrnna.network import keras  # which registers one layer of its own

    embeddings = keras.models.load_model(bundle / "encoder.keras").predict(matrix, 4096, verbose=0)
    probabilities = joblib.load(bundle / "knn.joblib").predict(embeddings)
table[["employee_id"]].assign(probability=probabilities).to_csv(destination, index=False)

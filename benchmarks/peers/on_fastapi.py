"""Plain FastAPI: a Pydantic body and a `def` route, or an `async def` one, which is quicker."""

import os

import uvicorn
from fastapi import FastAPI
from model import INPUTS, PORT, encode, score
from pydantic import BaseModel, create_model

Record = create_model(
    "Record", **{f["name"]: ((str if "categories" in f else float) | None, ...) for f in INPUTS}
)


class Answer(BaseModel):
    probability: float


def predict(record: Record) -> Answer:
    return Answer(probability=score([encode(vars(record))]).item())


async def predict_on_the_loop(record: Record) -> Answer:
    return predict(record)


app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False})
app.post("/predict")(predict_on_the_loop if os.environ["MODE"] == "async" else predict)
uvicorn.run(app, port=PORT, access_log=False, proxy_headers=False, server_header=False)

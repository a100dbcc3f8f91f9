import bentoml
from model import BATCHED, encode, score


@bentoml.service(workers=1, metrics={"enabled": False}, logging={"access": {"enabled": False}})
class Scorer:
    @bentoml.api(batchable=BATCHED, max_batch_size=64, max_latency_ms=5000)
    async def predict(self, records: list[dict]) -> list[float]:
        return score([encode(record) for record in records]).tolist()

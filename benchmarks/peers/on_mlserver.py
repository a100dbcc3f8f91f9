"""MLServer in process. It is sent one tensor that is already encoded, its cheapest input."""

import asyncio

import uvloop
from mlserver import MLModel, MLServer, ModelSettings, Settings
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceResponse
from model import BATCHED, PORT, score


class Scorer(MLModel):
    async def predict(self, payload):
        probabilities = score(NumpyCodec.decode_input(payload.inputs[0]))
        output = NumpyCodec.encode_output("probability", probabilities)
        return InferenceResponse(model_name=self.name, outputs=[output])


async def main():
    settings = Settings(
        host="127.0.0.1",
        http_port=PORT,
        grpc_port=0,
        parallel_workers=0,
        debug=False,
        gzip_enabled=False,
        metrics_endpoint=None,
    )
    batching = {"max_batch_size": 64, "max_batch_time": 0.005} if BATCHED else {}
    await MLServer(settings).start([ModelSettings(name="m", implementation=Scorer, **batching)])


if __name__ == "__main__":
    uvloop.install()
    asyncio.run(main())

import litserve
from model import BATCHED, PORT, encode, score


class Scorer(litserve.LitAPI):
    def decode_request(self, request):
        return encode(request)

    def predict(self, rows):
        return score(rows).tolist() if BATCHED else score([rows]).item()

    def encode_response(self, probability):
        return {"probability": probability}


if __name__ == "__main__":
    scorer = Scorer(max_batch_size=64, batch_timeout=0.002) if BATCHED else Scorer()
    server = litserve.LitServer(scorer, accelerator="cpu", fast_queue=True)
    server.run(host="127.0.0.1", port=PORT, log_level="error", generate_client_file=False)

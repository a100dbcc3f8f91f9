"""The performance model: the CHRNNA encoder and a vote among neighbours."""

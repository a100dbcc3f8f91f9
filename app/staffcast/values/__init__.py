"""Numbers, dates and words, as people and HR systems write them."""

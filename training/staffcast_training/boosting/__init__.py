"""The attrition model: gradient-boosted trees on the columns that GOKF keeps."""

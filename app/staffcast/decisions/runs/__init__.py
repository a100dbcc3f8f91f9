"""The monthly run: logged scores, a workbook for each group, and one summary page."""

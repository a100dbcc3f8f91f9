"""The 22 attributes of Xue et al. (Entropy 21(12):1227, Table 2), by group and in their order."""

ATTRIBUTES = {
    "Capability": ("Perception", "Learning", "Memory", "Creativity", "Speech", "Logic"),
    "Conscientiousness": ("Dedication", "Engagement", "Self control", "Decision making"),
    "Achievement": ("Goal", "Initiative", "Independence", "Confidence"),
    "Emotion": ("Emotion awareness", "Emotion expression", "Self-motivation", "Emotion management"),
    "Complementary quality": ("Education", "Health", "Experience", "Stress tolerance"),
}

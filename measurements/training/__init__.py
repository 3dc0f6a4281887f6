"""Labelled sets, augmentation, the trainer and the evaluation."""

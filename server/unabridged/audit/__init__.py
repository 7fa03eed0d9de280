"""The guard, probes and questions, decided in plain functions over events."""

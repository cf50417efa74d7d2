"""The static pages that publish a run."""

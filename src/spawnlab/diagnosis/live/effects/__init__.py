"""Whether two start methods did different things, once noise is set aside."""

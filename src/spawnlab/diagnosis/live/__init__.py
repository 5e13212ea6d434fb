"""From what the guest recorded to a verdict. Pure: it reads no file and runs nothing itself."""

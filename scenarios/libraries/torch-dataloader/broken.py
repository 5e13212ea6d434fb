from torch.utils.data import DataLoader

clips = DataLoader(range(6), batch_size=3, num_workers=1)
print("frames per batch:", [len(batch) for batch in clips])

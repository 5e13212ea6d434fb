class Order:
    def __init__(self, **fields):
        vars(self).update(fields)


print(Order(total=3).total)

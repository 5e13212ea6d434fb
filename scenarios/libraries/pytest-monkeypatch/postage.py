PRICE_PER_KILO = 4


def cost(kilos):
    return kilos * PRICE_PER_KILO

"""The project that the guide uses. It has a bug on purpose."""

BULK = 10


def discount(count):
    return 20 if count > BULK else 0


def total(price, count):
    return price * count * (100 - discount(count)) // 100

#!/usr/bin/env python3
from shop import total

print(f"3 at 50: {total(50, 3)}")

"""Checks that the screenshot of the windowed C example shows its green worms on their grey floor."""

import sys

from PIL import Image

pixels = list(Image.open(sys.argv[1]).convert("RGB").getdata())
worms = sum(green > red + 20 and green > blue + 20 for red, green, blue in pixels) / len(pixels)
floor = sum(min(pixel) > 100 and max(pixel) - min(pixel) < 25 for pixel in pixels) / len(pixels)
assert 0.02 < worms < 0.5 and floor > 0.2, (worms, floor)
print("the windowed C example drew what it should")

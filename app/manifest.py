"""What a phone needs to put the site on its home screen: the manifest, icons and theme colours."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageDraw

NAME = "Crokinole"
MANIFEST = "manifest.webmanifest"
ICON_SIZES_PX = (192, 512)  # the two that browsers require before they offer to install
APPLE_ICON = "icons/apple-touch-icon.png"
APPLE_ICON_PX = 180
MASKED_SHARE = 0.8  # a launcher may crop all but a centred circle of this share of the width
SUPERSAMPLING = 4  # Pillow draws circles without smoothing


def _palette_colour(site: Path, name: str) -> str:
    """The light theme's value of a variable in palette.css."""
    return re.findall(rf"--{name}: (#\w+);", (site / "web/palette.css").read_text(encoding="utf-8"))[0]


def draw_icon(svg: Path, size_px: int, share: float = 1.0, background: str | None = None) -> Image.Image:
    """An icon made of circles about the origin, drawn over `share` of a square picture's width."""
    root = ElementTree.parse(svg).getroot()
    full_px = size_px * SUPERSAMPLING
    scale = share * full_px / float(root.attrib["viewBox"].split()[2])
    image = Image.new("RGBA", (full_px, full_px), background or (0, 0, 0, 0))
    canvas = ImageDraw.Draw(image)

    def draw(element: ElementTree.Element, inherited: dict[str, str]) -> None:
        style = inherited | element.attrib
        shape = element.tag.rpartition("}")[2]
        if shape in ("svg", "g"):
            for child in element:
                draw(child, style)
        elif shape == "circle":
            stroke_px = scale * float(style.get("stroke-width", 0))
            canvas.circle(
                [full_px / 2 + scale * float(style.get(axis, 0)) for axis in ("cx", "cy")],
                scale * float(style["r"]) + stroke_px / 2,
                fill=None if style["fill"] == "none" else style["fill"],
                outline=style.get("stroke"),
                width=round(stroke_px),
            )
        else:
            raise ValueError(f"{svg} has a <{shape}>, and only circles can be drawn as the app's icons.")

    draw(root, {})
    return image.reduce(SUPERSAMPLING)


def write_manifest(site: Path) -> None:
    """Write the manifest and its icons, in the design and colours of the site's own pages."""
    svg, accent = site / "web/icon.svg", _palette_colour(site, "accent")
    (site / "icons").mkdir(exist_ok=True)
    draw_icon(svg, APPLE_ICON_PX, MASKED_SHARE, accent).convert("RGB").save(site / APPLE_ICON)
    icons = []
    for size_px in ICON_SIZES_PX:
        for purpose, share, background in (("any", 1.0, None), ("maskable", MASKED_SHARE, accent)):
            path = f"icons/{purpose}-{size_px}.png"
            draw_icon(svg, size_px, share, background).save(site / path)
            icons.append(
                {"src": path, "sizes": f"{size_px}x{size_px}", "type": "image/png", "purpose": purpose}
            )
    # With no `id`, the start address identifies the app, so two copies on one host install separately.
    manifest = {
        "name": NAME,
        "description": "Keep the score of crokinole with the camera, with no connection.",
        "lang": "en",
        "start_url": "./",
        "scope": "./",
        "display": "standalone",
        "background_color": _palette_colour(site, "page"),
        "theme_color": _palette_colour(site, "page"),
        "icons": icons,
    }
    (site / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def head_tags(site: Path) -> list[str]:
    """The tags that point a page at the manifest, and colour the browser's bars."""
    themes = {"light": _palette_colour(site, "page"), "dark": _palette_colour(site, "dark-page")}
    return [
        '<meta name="color-scheme" content="light dark">',
        *(
            f'<meta name="theme-color" media="(prefers-color-scheme: {theme})" content="{colour}">'
            for theme, colour in themes.items()
        ),
        f'<link rel="manifest" href="{MANIFEST}">',
        f'<link rel="apple-touch-icon" href="{APPLE_ICON}">',
    ]

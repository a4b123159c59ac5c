"""Text recognition. Importing this module takes a second and much memory, so only a scan should cause it."""

import math
from functools import cache
from importlib.resources import files
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rapidocr import RapidOCR

from citewell.ingestion.characters import clean
from citewell.ingestion.pdf.words import Word, turn

# Finding lines takes memory by the pixel, and needs less detail than reading them.
_DETECTION_PIXELS = 1_000_000
_DETECTION_MARGIN = 32
_LONGEST_LINE = 120
_LINES_TRIED = 3
_LEGIBLE = 0.6
_SURE = 0.9

Quad = NDArray[np.float32]
"""A line's corners, clockwise from the top left of its first letter."""


def recognise(picture: Image.Image) -> list[Word]:
    """One word for each line, measured in pixels."""
    darkest, lightest = np.asarray(picture.convert("L").getextrema())
    if lightest - darkest < 16 or not (quads := _find_lines(picture)):
        return []
    pixels = np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])
    angle = _text_angle(pixels, quads)
    words = []
    for found in quads:
        quad, text, score = _read_any_way(pixels, _facing(found, angle))
        if score >= _LEGIBLE and text:
            words.append(_word(text, quad, angle + round((_direction(quad) - angle) / 90) % 4 * 90))
    return _even_sizes(words)


@cache
def _engine() -> RapidOCR:
    cv2.setNumThreads(0)
    models = Path(str(files("rapidocr") / "models"))
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            # Given a path, RapidOCR never tries a download.
            "Det.model_path": str(max(models.glob("*_det_*.onnx"))),
            "Rec.model_path": str(max(models.glob("*_rec_*.onnx"))),
            "Det.limit_type": "max",
            "Det.limit_side_len": 100_000,
        }
    )


def _find_lines(picture: Image.Image) -> list[Quad]:
    scale = min(1.5, math.sqrt(_DETECTION_PIXELS / (picture.width * picture.height)), 8000 / max(picture.size))
    small = np.asarray(picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale))))
    # The detector misses writing that touches the edge.
    edge = (_DETECTION_MARGIN, _DETECTION_MARGIN)
    padded = np.stack([np.pad(plane, edge, constant_values=np.median(plane)) for plane in small.T[::-1]]).T
    found = _engine()(np.ascontiguousarray(padded), use_det=True, use_cls=False, use_rec=False)
    boxes = getattr(found, "boxes", None)
    return [] if boxes is None else [((box - _DETECTION_MARGIN) / scale).astype(np.float32) for box in boxes]


def _text_angle(pixels: NDArray[np.uint8], quads: list[Quad]) -> float:
    """The long sides of the lines give the slope. Which way is up shows in which way reads better."""
    lying = sorted((_lying(quad) for quad in quads), key=lambda quad: -_sides(quad)[0])
    doubled = sum((_sides(quad)[0] - _sides(quad)[1]) * np.exp(2j * math.radians(_direction(quad))) for quad in lying)
    rough = math.degrees(np.angle(doubled)) / 2
    longest = [_facing(quad, rough) for quad in lying[: max(_LINES_TRIED, len(lying) // 2)]]
    angle = rough + median((_direction(quad) - rough + 180) % 360 - 180 for quad in longest)

    def legibility(quarters: int) -> float:
        return sum(_read(pixels, np.roll(quad, quarters, axis=0), longest=10)[1] for quad in longest[:_LINES_TRIED])

    return angle if legibility(0) >= legibility(2) else angle + 180


def _read_any_way(pixels: NDArray[np.uint8], quad: Quad) -> tuple[Quad, str, float]:
    text, score = _read(pixels, quad)
    width, height = _sides(quad)
    others = (1, 3) if height > 2 * width else (2,) if width > 2 * height and score < _LEGIBLE else ()
    for other in [np.roll(quad, quarters, axis=0) for quarters in others]:
        other_text, other_score = _read(pixels, other)
        if other_score > _SURE and (score < _SURE or len(other_text) > len(text)):
            quad, text, score = other, other_text, other_score
    return quad, text, score


def _read(pixels: NDArray[np.uint8], quad: Quad, *, longest: int = _LONGEST_LINE) -> tuple[str, float]:
    width, height = (max(2, round(side)) for side in _sides(quad))
    upright = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    line = cv2.warpPerspective(
        pixels,
        cv2.getPerspectiveTransform(quad, upright),
        (min(width, height * longest), height),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    result = _engine().recognize_txt([line])
    return " ".join(clean("".join(result.txts or ())).split()), float(result.scores[0])


def _word(text: str, quad: Quad, angle: float) -> Word:
    xs, ys = zip(*(turn(float(x), float(y), -angle) for x, y in quad), strict=True)
    middle, height = sum(ys) / 4, _sides(quad)[1]
    # The detector leaves a margin around the letters.
    inset = min(height * 0.15, (max(xs) - min(xs)) / 4)
    return Word(text, min(xs) + inset, middle - height * 0.38, max(xs) - inset, middle + height * 0.38, angle)


def _even_sizes(words: list[Word]) -> list[Word]:
    """A line's measured height varies with its letters; only a clear difference is one of type size."""
    usual = median([word.bottom - word.top for word in words for _ in word.text] or [0])
    for word in words:
        if 0.6 * usual < word.bottom - word.top < 1.35 * usual:
            word.top = (word.top + word.bottom - usual) / 2
            word.bottom = word.top + usual
    return words


def _sides(quad: Quad) -> tuple[float, float]:
    return math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])


def _direction(quad: Quad) -> float:
    return math.degrees(math.atan2(quad[1][1] - quad[0][1], quad[1][0] - quad[0][0]))


def _lying(quad: Quad) -> Quad:
    width, height = _sides(quad)
    return quad if width >= height else np.roll(quad, 1, axis=0)


def _facing(quad: Quad, angle: float) -> Quad:
    return np.roll(quad, round((_direction(quad) - angle) / 90), axis=0)

# The augmentation of docs/robust.md, for any dataset and head.
robust_pipeline = [
    dict(type="LoadPolypImage"),
    dict(type="LoadPolypMask"),
    # Frames without a polyp.
    dict(type="PolypFreeCrop", prob=0.2),
    # Small polyps.
    dict(type="PastePolyp", prob=0.4),
    dict(type="RandomReflectZoom", prob=0.7, degree=180),
    # Other endoscopes.
    dict(type="ExchangeColours", prob=0.5),
    dict(type="UnevenLight", prob=0.5),
    dict(type="PhotoMetricDistortion", contrast_range=(0.6, 1.2)),  # a gain, so more would burn out the tissue
    dict(type="Highlights", prob=0.3),
    dict(type="Defocus", prob=0.2),
    # Last, where they cost no copy.
    dict(type="RandomFlip", prob=0.5, direction="horizontal"),
    dict(type="RandomFlip", prob=0.5, direction="vertical"),
    dict(type="PackSegInputs"),
]

# Parameters and MACs are computed by mmpolyp. Each result's Source says whether it is published or measured.
Collections:
- Name: CANet
  Paper: {Title: Cascade Aggregation Network for Accurate Polyp Segmentation, URL: 'https://doi.org/10.1049/syb2.70036'}
  README: configs/canet/README.md
  License: Apache License 2.0
Models:
- Name: canet_pvt_kvasir
  In Collection: CANet
  Config: configs/canet/canet_pvt_kvasir.py
  Metadata: {Parameters: 45983459, MACs: 13149873152}
- Name: canet_pvt_kvasir_released
  In Collection: CANet
  Config: configs/canet/canet_pvt_kvasir_released.py
  Metadata: {Parameters: 45979171, MACs: 13133095936}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.9361, IoU: 0.8857}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.8008, IoU: 0.7225}
- Name: canet_pvt_custom
  In Collection: CANet
  Config: configs/canet/canet_pvt_custom.py
  Metadata: {Parameters: 45983459, MACs: 13149873152}
- Name: canet_pvt_bkai
  In Collection: CANet
  Config: configs/canet/canet_pvt_bkai.py
  Metadata: {Parameters: 45983589, MACs: 13150004224}
- Name: canet_pvt_fiveset
  In Collection: CANet
  Config: configs/canet/canet_pvt_fiveset.py
  Metadata: {Parameters: 45983459, MACs: 25482980480}
- Name: canet_r18_kvasir_cpu
  In Collection: CANet
  Config: configs/canet/canet_r18_kvasir_cpu.py
  Metadata: {Parameters: 11703635, MACs: 1939309120}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.8519, IoU: 0.7731}
- Name: canet_pvt_demo
  In Collection: CANet
  Config: configs/canet/canet_pvt_demo.py
  Metadata: {Parameters: 3830899, MACs: 196076224}
- Name: plain_r50_kvasir
  In Collection: CANet
  Config: configs/canet/plain_r50_kvasir.py
  Metadata: {Parameters: 23659041, MACs: 5450891264}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.8343, IoU: 0.7319}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.7089, IoU: 0.6158}
- Name: plain_pvt_kvasir
  In Collection: CANet
  Config: configs/canet/plain_pvt_kvasir.py
  Metadata: {Parameters: 44786593, MACs: 9160491008}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.8657, IoU: 0.7839}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.7329, IoU: 0.6471}
- Name: canet_pvt_kvasir_only_rfm
  In Collection: CANet
  Config: configs/canet/canet_pvt_kvasir_only_rfm.py
  Metadata: {Parameters: 44837185, MACs: 9190572032}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.8864, IoU: 0.8536}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.757, IoU: 0.6898}
- Name: canet_pvt_kvasir_only_mcam
  In Collection: CANet
  Config: configs/canet/canet_pvt_kvasir_only_mcam.py
  Metadata: {Parameters: 45683107, MACs: 12886156288}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.9042, IoU: 0.8669}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.7781, IoU: 0.7069}
- Name: canet_pvt_kvasir_only_cam
  In Collection: CANet
  Config: configs/canet/canet_pvt_kvasir_only_cam.py
  Metadata: {Parameters: 44980737, MACs: 9294905344}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.9212, IoU: 0.8721}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: published
    Protocol: canet
    Metrics: {Dice: 0.7989, IoU: 0.7201}
- Name: canet_r18_kvasir_cpu_paper
  In Collection: CANet
  Config: configs/canet/canet_r18_kvasir_cpu_paper.py
  Metadata: {Parameters: 11703635, MACs: 1939309120}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.8384}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.7791}
  - Task: Polyp Segmentation
    Dataset: CVC-ColonDB
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.6347}
- Name: canet_r18_kvasir_cpu_robust
  In Collection: CANet
  Config: configs/canet/canet_r18_kvasir_cpu_robust.py
  Metadata: {Parameters: 11703635, MACs: 1939309120}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.8457}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.8071}
  - Task: Polyp Segmentation
    Dataset: CVC-ColonDB
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.6968}
- Name: canet_pvt_kvasir_robust
  In Collection: CANet
  Config: configs/canet/canet_pvt_kvasir_robust.py
  Metadata: {Parameters: 45983459, MACs: 13149873152}
- Name: canet_pvt_custom_robust
  In Collection: CANet
  Config: configs/canet/canet_pvt_custom_robust.py
  Metadata: {Parameters: 45983459, MACs: 13149873152}

# Parameters and MACs are computed by mmpolyp. Each result's Source says whether it is published or measured.
Collections:
- Name: DMHFR
  Paper: {Title: 'DMHFR: Decoder with Multi-Head Feature Receptors for Tract Image Segmentation', URL: 'https://doi.org/10.32604/cmc.2025.059733'}
  README: configs/dmhfr/README.md
  License: Apache License 2.0
Models:
- Name: dmhfr_pvt_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset.py
  Metadata: {Parameters: 28289505, MACs: 27531540512}
- Name: dmhfr_pvt_fiveset_released
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_released.py
  Metadata: {Parameters: 28289897, MACs: 27533111296}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir
    Source: published
    Protocol: pranet
    Metrics: {mDice: 0.919, mIoU: 0.866, wFm: 0.91, Sm: 0.924, meanEm: 0.958, maxEm: 0.96, MAE: 0.023}
  - Task: Polyp Segmentation
    Dataset: CVC-ClinicDB
    Source: published
    Protocol: pranet
    Metrics: {mDice: 0.938, mIoU: 0.892, wFm: 0.935, Sm: 0.949, meanEm: 0.985, maxEm: 0.989, MAE: 0.006}
  - Task: Polyp Segmentation
    Dataset: CVC-300
    Source: published
    Protocol: pranet
    Metrics: {mDice: 0.897, mIoU: 0.833, wFm: 0.88, Sm: 0.934, meanEm: 0.963, maxEm: 0.967, MAE: 0.008}
  - Task: Polyp Segmentation
    Dataset: CVC-ColonDB
    Source: published
    Protocol: pranet
    Metrics: {mDice: 0.811, mIoU: 0.731, wFm: 0.798, Sm: 0.861, meanEm: 0.911, maxEm: 0.915, MAE: 0.027}
  - Task: Polyp Segmentation
    Dataset: ETIS
    Source: published
    Protocol: pranet
    Metrics: {mDice: 0.791, mIoU: 0.718, wFm: 0.756, Sm: 0.87, meanEm: 0.901, maxEm: 0.904, MAE: 0.016}
- Name: dmhfr_pvt_kvasir
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_kvasir.py
  Metadata: {Parameters: 28289505, MACs: 14288916224}
- Name: dmhfr_r18_kvasir_cpu
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_r18_kvasir_cpu.py
  Metadata: {Parameters: 11720657, MACs: 1919574080}
  Results:
  - Task: Polyp Segmentation
    Dataset: Kvasir-SEG
    Source: measured
    Protocol: standard
    Metrics: {Dice: 0.8617, IoU: 0.7861}
- Name: dmhfr_pvt_b1_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_b1_fiveset.py
  Metadata: {Parameters: 16935649, MACs: 22553449504}
- Name: dmhfr_pvt_b3_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_b3_fiveset.py
  Metadata: {Parameters: 48165345, MACs: 34887720992}
- Name: dmhfr_pvt_b4_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_b4_fiveset.py
  Metadata: {Parameters: 65482721, MACs: 43142639136}
- Name: dmhfr_pvt_b5_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_b5_fiveset.py
  Metadata: {Parameters: 84882657, MACs: 47352091680}
- Name: dmhfr_mit_b5_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_mit_b5_fiveset.py
  Metadata: {Parameters: 84882657, MACs: 47352091680}
- Name: dmhfr_r50_vit_b16_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_r50_vit_b16_fiveset.py
  Metadata: {Parameters: 109076577, MACs: 80922967072}
- Name: dmhfr_resnetv2_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_resnetv2_fiveset.py
  Metadata: {Parameters: 28110433, MACs: 27723248672}
- Name: dmhfr_convnext_fiveset
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_convnext_fiveset.py
  Metadata: {Parameters: 31386689, MACs: 28159628704}
- Name: dmhfr_pvt_fiveset_no_gates
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_no_gates.py
  Metadata: {Parameters: 28241377, MACs: 27531282944}
- Name: dmhfr_pvt_fiveset_no_receptors
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_no_receptors.py
  Metadata: {Parameters: 26975905, MACs: 21943594016}
- Name: dmhfr_pvt_fiveset_no_axial
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_no_axial.py
  Metadata: {Parameters: 26414049, MACs: 16290969632}
- Name: dmhfr_pvt_fiveset_se
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_se.py
  Metadata: {Parameters: 26414561, MACs: 16290971168}
- Name: dmhfr_pvt_fiveset_cot
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_cot.py
  Metadata: {Parameters: 26422373, MACs: 16319600672}
- Name: dmhfr_pvt_fiveset_ema
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_ema.py
  Metadata: {Parameters: 26414225, MACs: 16297694240}
- Name: dmhfr_pvt_fiveset_psa
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_fiveset_psa.py
  Metadata: {Parameters: 26422155, MACs: 16337805728}
- Name: dmhfr_pvt_kvasir_robust
  In Collection: DMHFR
  Config: configs/dmhfr/dmhfr_pvt_kvasir_robust.py
  Metadata: {Parameters: 28289505, MACs: 14288916224}

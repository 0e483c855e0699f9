# The Wisconsin breast cancer experiment of Hawkins, He, Williams and Baxter (2002): one network,
# on the complete rows, with every sixth malignant one kept.
events:
  features:
    - clump_thickness
    - cell_size_uniformity
    - cell_shape_uniformity
    - marginal_adhesion
    - single_epithelial_cell_size
    - bare_nuclei
    - bland_chromatin
    - normal_nucleoli
    - mitoses

model:
  preset: paper
  output: sigmoid
  hidden: [35, 3, 35]
  iterations: 3000  # After 1,000, the outputs are still far from the rows.

training:
  set_aside: false  # The paper learns from its history as it is, outliers included.

alerts:
  rank: 0.92

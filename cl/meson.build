butterfly_files = files('numbers/real_dft.cl', 'numbers/prime_dft.cl', 'numbers/butterflies.cl')
embed_kernels = find_program('../scripts/embed-kernels')

# Each string is these files in order. A program is common_source and one of the others.
kernel_sources = custom_target(
  output: 'kernel_sources.h',
  capture: true,
  command: [
    embed_kernels,
    'common_source=', files(
      'prelude.cl',
      'numbers/real.cl',
      'numbers/prime.cl',
      'numbers/lane.cl',
      'numbers/weights_stepped.cl',
      'numbers/weights_folded.cl',
      'monitor.cl',
      'carry.cl',
    ),
    'transfer_source=', files('transfer.cl'),
    'memory_test_source=', files('memory_test.cl'),
    'probes_source=', files('probes.cl'),
    'clfft_source=', files('clfft.cl'),
    'fused_source=', butterfly_files, files(
      'fused/matrix.cl',
      'fused/jobs.cl',
      'fused/tile.cl',
      'fused/stages.cl',
      'fused/edges.cl',
      'fused/rows.cl',
      'fused/columns.cl',
      'fused/kernels.cl',
    ),
  ],
)

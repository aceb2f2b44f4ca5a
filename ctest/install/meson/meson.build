project('app', 'c')
foreach call : ['DGESV', 'LAPACKE', 'DGEEV', 'CBLAS']
  executable(call, '../lapack_app.c', c_args: '-DCALL=' + call, install: true,
             dependencies: dependency('kerf-lapack'))
endforeach

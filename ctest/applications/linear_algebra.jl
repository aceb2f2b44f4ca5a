# Prints one number for each of several products and decompositions, on the library that is named.
using LinearAlgebra
isempty(ARGS) || BLAS.lbt_forward(ARGS[1]; suffix_hint="64_")
n = 400
a = [sin(i * j + i) for i in 1:n, j in 1:n]
gram = a' * a + I
z = a + im * a'
foreach(println, [
    norm(a * gram),
    norm(gram * a[:, 1]),
    norm(UpperTriangular(gram) \ a),
    norm(gram \ a),
    logdet(cholesky(Symmetric(gram))),
    sum(svdvals(a)),
    abs(dot(z[:, 1], z[:, 2])),
    norm(z * z'),
])

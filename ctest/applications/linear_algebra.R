# Prints one number for each of several decompositions and fits.
set.seed(1)
n <- 400
a <- matrix(rnorm(n * n), n)
gram <- crossprod(a) + diag(n)
x <- matrix(rnorm(5000 * 60), 5000)
z <- a + 1i * t(a)
results <- c(
  norm(a %*% gram, "F"),
  norm(solve(gram, a), "F"),
  sum(log(diag(chol(gram)))),
  max(eigen(gram, symmetric = TRUE)$values),
  sum(svd(a)$d),
  sum(abs(diag(qr.R(qr(a, LAPACK = TRUE))))),
  sum(coef(lm(x[, 1] ~ x[, -1]))^2),
  prcomp(x)$sdev[1],
  sum(Mod(solve(z, z %*% z)))
)
cat(sprintf("%.15e", results), sep = "\n")

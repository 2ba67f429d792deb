dnl What only the benchmark needs. The library builds without any of it.

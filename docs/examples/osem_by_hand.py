"""OSEM (Hudson and Larkin 1994) in ten lines, beside the built-in one."""

import numpy as np

import photopeak

study = photopeak.simulate("torso", size=32, views=32)

A = study.projector(subsets=8)
y, r = study.counts, study.scatter
s = [A.sensitivity(k) for k in range(A.subsets)]
x = np.full(A.image_shape, y.sum() / np.sum(s), np.float32)
for _ in range(4):
    for k in range(A.subsets):
        ratio = y / np.maximum(A.forward(x, k) + r, 1e-12)
        x *= A.adjoint(ratio, k) / np.maximum(s[k], 1e-12)
by_hand = study.to_image(x)

built_in = photopeak.reconstruct(study, iterations=4, subsets=8)
difference = np.linalg.norm(by_hand.image - built_in.image) / np.linalg.norm(built_in.image)
print(f"They differ by {difference:.1e}.")

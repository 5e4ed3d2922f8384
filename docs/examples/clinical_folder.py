"""A scanner's export, with its CT, becomes an image and a picture: clinical_folder.py FOLDER IMAGE.nii.gz"""

import sys

import numpy as np

import photopeak

folder, output = sys.argv[1:]
result = photopeak.reconstruct(folder, iterations=8)
for finding in result.findings:
    print(finding)

z, y, x = np.unravel_index(result.image.argmax(), result.image.shape)
hottest_mm = result.origin_mm + np.array([x, y, z]) * result.spacing_mm
(sphere,) = result.measure(sphere=[*hottest_mm, 30])
print(f"The mean within 15 mm of the hottest voxel is {sphere['mean']:.4g} {result.units}.")

result.save(output)
result.save(output.removesuffix(".nii.gz") + ".png")

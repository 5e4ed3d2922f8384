"""Writes cross_sections.csv beside this file. Needs numpy and xraylib."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import xraylib
from numpy.typing import NDArray

Values: TypeAlias = NDArray[np.float64]

HEADER = """\
# Photon interactions in a centimetre of each material, from 15 to 3000 keV. make_cross_sections.py writes
# this file. Source: xraylib (Schoonjans et al. 2011, Spectrochim. Acta B 66, 776), which has the
# photoelectric cross-sections of Elam et al. (2002), and the form factors F and incoherent scattering
# functions S of Hubbell et al. (1975). `rayleigh_factor` and `compton_factor` are r_e^2 times the sums of F^2
# and of S over the atoms in a mL, at x = 0.25 (exp(i / 16) - 1) per angstrom for i = 0, 1, 2... `rayleigh`
# and `compton` are their integrals. F^2 is raised at large x to give Elam's Rayleigh cross-sections, which
# are relativistic. Above 800 keV the photoelectric effect is extrapolated, and pair production is in Born's
# approximation.
material,kev,absorption,compton,rayleigh,compton_factor,rayleigh_factor
"""
ELECTRON_RADIUS_CM = 2.8179403e-13
ELECTRON_KEV = 510.999
KEV_ANGSTROM = 12.39842
AVOGADRO = 6.02214076e23
MOMENTA = 0.25 * np.expm1(np.arange(112) / 16)


def nist(name: str) -> dict[int, float]:
    compound = xraylib.GetCompoundDataNISTByName(name)
    return dict(zip(compound["Elements"], compound["massFractions"], strict=True))


# Densities in g/mL, and each element's share of the mass. Bone is the cortical bone of ICRU Report 44.
BONE = {1: 0.034, 6: 0.155, 7: 0.042, 8: 0.435, 11: 0.001, 12: 0.002, 15: 0.103, 16: 0.003, 20: 0.225}
MATERIALS = {
    "water": (1.0, nist("Water, Liquid")),
    "bone": (1.92, BONE),
    "lead": (11.35, {82: 1.0}),
    "sodium_iodide": (3.667, nist("Sodium Iodide")),
    "aluminium": (2.699, {13: 1.0}),
    "glass": (2.23, nist("Glass, Pyrex")),
}


def form_factor(z: int, x: float) -> float:
    """xraylib's spline swings where the table is sparse, so the far tail falls as the cube of x."""
    last = min(z, 15)
    return float(xraylib.FF_Rayl(z, min(x, last)) * (last / max(x, last)) ** 3) if x > 0 else z


def scattering_function(z: int, x: float) -> float:
    return float(min(xraylib.SF_Compt(z, min(x, 50)), z)) if x > 0 else 0


def photoelectric_cm2_per_g(z: int, kev: float) -> float:
    if kev < 799:
        return float(xraylib.CS_Photo(z, kev))
    known = np.array([400.0, 600.0, 799.0])
    series = np.polyfit(1 / known, [e * xraylib.CS_Photo(z, e) for e in known], 2)
    return max(float(np.polyval(series, 1 / kev)), 0) / kev


def pair_cm2(z: int, kev: float) -> float:
    """Maximon 1968, J. Res. NBS 72B, 79."""
    k = max(kev / ELECTRON_KEV, 2)
    rho = (2 * k - 4) / (2 + k + 2 * np.sqrt(2 * k))
    series = 1 + rho / 2 + 23 * rho**2 / 40 + 11 * rho**3 / 60 + 29 * rho**4 / 960
    return float(ELECTRON_RADIUS_CM**2 / 137.036 * z * z * 2 * np.pi / 3 * (1 - 2 / k) ** 3 * series)


def scattering_per_cm(kev: float, compton: Values, rayleigh: Values) -> tuple[float, float]:
    """The integrals over the sphere, with the factors interpolated as the program does it."""
    sine = np.linspace(0, 1, 4001) ** 2
    cosine = 1 - 2 * sine**2
    place, places = 16 * np.log1p(4 * sine * kev / KEV_ANGSTROM), np.arange(len(MOMENTA))
    kept = 1 / (1 + kev / ELECTRON_KEV * (1 - cosine))
    klein_nishina = kept**2 * (kept + 1 / kept - 1 + cosine**2) / 2
    thomson = (1 + cosine**2) / 2
    return (
        float(np.trapezoid(klein_nishina * np.interp(place, places, compton) * 8 * np.pi * sine, sine)),
        float(np.trapezoid(thomson * np.interp(place, places, rayleigh) * 8 * np.pi * sine, sine)),
    )


def relativistic(compton: Values, rayleigh: Values, density: float, shares: dict[int, float]) -> Values:
    """Hubbell's F is too low for heavy atoms at large x. One factor brings it to xraylib's totals."""
    energies = np.geomspace(20, 700, 12)
    rise = rayleigh * np.log1p(MOMENTA)
    wanted = [sum(density * share * xraylib.CS_Rayl(z, e) for z, share in shares.items()) for e in energies]
    found, risen = (
        np.array([scattering_per_cm(e, compton, f)[1] for e in energies]) for f in (rayleigh, rise)
    )
    return np.asarray(rayleigh + rise * np.sum(1 - found / wanted) / np.sum(risen / wanted))


def listed(values: Iterable[float], digits: int = 4) -> str:
    return "|".join(f"{value:.{digits}g}" for value in values)


def row(name: str, density: float, shares: dict[int, float]) -> str:
    atoms = {z: density * share * AVOGADRO / xraylib.AtomicWeight(z) for z, share in shares.items()}
    edges = [edge for z in shares if (edge := xraylib.EdgeEnergy(z, xraylib.K_SHELL) if z > 2 else 0) > 15]
    # The tables' edges lie a few eV from the true ones.
    energies = sorted([*np.geomspace(15, 3000, 56).round(1), *(e + d for e in edges for d in (-0.02, 0.02))])
    compton = ELECTRON_RADIUS_CM**2 * np.array(
        [sum(n * scattering_function(z, x) for z, n in atoms.items()) for x in MOMENTA]
    )
    rayleigh = ELECTRON_RADIUS_CM**2 * np.array(
        [sum(n * form_factor(z, x) ** 2 for z, n in atoms.items()) for x in MOMENTA]
    )
    rayleigh = relativistic(compton, rayleigh, density, shares)
    absorption = [
        sum(
            density * shares[z] * photoelectric_cm2_per_g(z, e) + n * pair_cm2(z, e) for z, n in atoms.items()
        )
        for e in energies
    ]
    totals = np.array([scattering_per_cm(e, compton, rayleigh) for e in energies])
    columns: list[Iterable[float]] = [absorption, totals[:, 0], totals[:, 1], compton, rayleigh]
    return ",".join([name, listed(energies, 5), *map(listed, columns)]) + "\n"


if __name__ == "__main__":
    rows = [row(name, density, shares) for name, (density, shares) in MATERIALS.items()]
    Path(__file__).with_name("cross_sections.csv").write_text(HEADER + "".join(rows))

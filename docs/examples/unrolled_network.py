"""Trains three steps of ML-EM, each followed by a small network, end to end through the projector."""

import torch

import photopeak
import photopeak.torch

torch.manual_seed(0)
study = photopeak.simulate("torso", size=16, views=16, counts=3e4)
A = study.projector()
r = torch.as_tensor(study.scatter, device=A.device)
s = torch.as_tensor(A.sensitivity(), device=A.device).clamp(min=1e-12)


class Unrolled(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.refine = torch.nn.Sequential(
            torch.nn.Conv3d(1, 4, 3, padding=1), torch.nn.ReLU(), torch.nn.Conv3d(4, 1, 3, padding=1)
        )

    def forward(self, y: torch.Tensor) -> torch.Tensor:
        """From counts [batch][1][view][row][column] to images [batch][1][z][y][x]."""
        x = torch.ones(len(y), 1, *A.image_shape, device=y.device)
        for _ in range(3):
            ratio = y / (photopeak.torch.forward(A, x) + r).clamp(min=1e-6)
            x = x * photopeak.torch.adjoint(A, ratio) / s
            x = x * torch.exp(self.refine(torch.log1p(x)).tanh())
        return x


assert study.truth is not None
phantom = torch.as_tensor(study.truth.image, device=A.device)
truths = torch.stack([phantom, phantom.flip(2)])[:, None]
expected = A.forward(truths) + r

network = Unrolled().to(A.device)
optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
losses = []
for _ in range(30):
    loss = torch.nn.functional.mse_loss(network(torch.poisson(expected)), truths)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    losses.append(loss.item())
print(f"The mean squared error went from {losses[0]:.3g} to {losses[-1]:.3g}.")

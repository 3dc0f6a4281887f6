"""What training minimises."""

import torch
import torch.nn.functional as F
from torch import Tensor

from measurements.network.detector import Detector
from measurements.network.layout import CENTRE, LEVEL_LOGITS, OFFSET_UNIT_PX, OFFSETS, STRIDE


def _slope_errors(guess: Tensor, corners: Tensor) -> Tensor:
    """Each guessed endplate's rise across the labelled one: a signed tilt error with a tame gradient."""
    run, true = guess[:, :, 1::2] - guess[:, :, 0::2], corners[:, :, 1::2] - corners[:, :, 0::2]
    return (run[..., 1] * true[..., 0] - run[..., 0] * true[..., 1]) / true.square().sum(-1).clamp(min=16)


def _centre_loss(logits: Tensor, centres: Tensor, sigma: Tensor, counted: Tensor) -> Tensor:
    ys, xs = ((torch.arange(n, device=logits.device) + 0.5) * STRIDE for n in logits.shape[1:])
    wide = torch.exp(-0.5 * ((xs - centres[..., :1]) / (1.4 * sigma)).square().clamp(max=60))
    tall = torch.exp(-0.5 * ((ys - centres[..., 1:]) / sigma).square().clamp(max=60))
    target = (tall[..., None] * wide[..., None, :]).amax(1) * counted[:, None, None]
    error = F.binary_cross_entropy_with_logits(logits, target, reduction="none") * counted[:, None, None]
    return (error * (logits.sigmoid() - target).square()).sum() / target.sum().clamp(min=100)


def losses(model: Detector, batch: list[Tensor]) -> dict[str, Tensor]:
    """The weighted parts of the loss for a batch of `Sample`s."""
    films, corners, levels, view, trust, is_boxes = batch
    features, dense, view_logits = model(films)
    dense, centres = dense.float(), corners.mean(2)
    rows, columns = films.shape[2:]
    widths = (corners[:, :, 1::2] - corners[:, :, 0::2]).norm(dim=-1).mean(-1).clamp(min=6)
    upright = 1 - view[:, 1:].amax(1)
    inside = ((centres > 2) & (centres < centres.new_tensor([columns - 2, rows - 2]))).all(-1) * upright[:, None]
    weight = inside * trust[:, None]
    sigma = (widths * 0.13).clamp(min=2.5)[..., None]

    def mean(values: Tensor, by: Tensor = weight) -> Tensor:
        return (values * by).sum() / by.sum().clamp(min=0.5 * by.numel())

    def corner_error(guess: Tensor) -> Tensor:
        return (guess - corners).abs().mean((2, 3)) / widths

    def tilt_error(guess: Tensor) -> Tensor:
        errors = _slope_errors(guess, corners)
        return torch.where(is_boxes[:, None], errors.mean(-1).abs(), errors.abs().mean(-1))

    # The dense head is taught at cells scattered around each centre, where its peak may fall.
    scatter = 1.0 if model.training else 0.0
    cells = ((centres + scatter * torch.randn_like(centres) * sigma * 0.6) // STRIDE).long()
    column, row = cells[..., 0].clamp(0, dense.shape[3] - 1), cells[..., 1].clamp(0, dense.shape[2] - 1)
    picked = dense[torch.arange(len(films), device=films.device)[:, None], :, row, column]
    cell_centres = (torch.stack([column, row], -1)[..., None, :] + 0.5) * STRIDE
    coarse = cell_centres + torch.unflatten(picked[..., OFFSETS], -1, (4, 2)) * OFFSET_UNIT_PX
    level = F.cross_entropy(
        picked[..., LEVEL_LOGITS].transpose(1, 2), levels, reduction="none", ignore_index=-1, label_smoothing=0.02
    )

    jittered = 0.5 * (coarse.detach() + corners) + torch.randn_like(corners) * widths[..., None, None] * 0.04
    proposals = torch.where(torch.rand_like(widths)[..., None, None] < 0.3 * scatter, jittered, coarse.detach())
    fine, log_error = model.refine(features, proposals)
    error_deg = torch.rad2deg(_slope_errors(fine.detach(), corners).abs().atan()).clamp(max=30)

    view_error = F.binary_cross_entropy_with_logits(
        view_logits.float(), view, reduction="none", pos_weight=view.new_tensor(3.0)
    )
    view_error = view_error * torch.stack([torch.ones_like(trust), 1 - view[:, 0], 1 - view[:, 0]], 1)
    return {
        "centres": 4 * _centre_loss(dense[:, CENTRE], centres, sigma, upright),
        "proposals": mean(5 * corner_error(coarse) + 6 * tilt_error(coarse)),
        "corners": mean(6 * corner_error(fine)),
        "tilts": mean(18 * tilt_error(fine)),
        "levels": 0.25 * mean(level, inside * trust[:, None].sqrt()),
        "tilt_errors": 0.1 * mean((error_deg * torch.exp(-log_error) + log_error).mean(-1), weight * weight),
        "view": 0.4 * view_error.mean(),
    }

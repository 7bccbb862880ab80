"""The extended Kalman filter of a neck, for everyone at once.

States are (N, 6): position and velocity in the tracking frame. `camera` is the optical frame's (4, 4) pose. What is
observed is (N, 3): x / z and y / z in the optical frame, which are pixels over focal length, then z.
"""

import numpy as np

from har_ros.skeleton import Array

ACCELERATION_M_S2, ACCELERATION_LASTS_S = 4.0, 0.1
GUESSED_DEPTH_DAMPING = 0.9
START_SPEED_M_S, MIN_DEPTH_M = 1.0, 0.1
JUMP = (0.25, 1.5)  # what a take-off, a landing or a fall adds in height, in m and m/s
JUMP_COST = 9.0  # in squared sigmas. Jumps are rare, so one must explain a detection this much better
EYE_3, EYE_6 = np.eye(3), np.eye(6)


def observed(optical: Array) -> Array:
    """Of (N, 3) optical points."""
    seen = optical / (depths := np.maximum(optical[:, 2:], MIN_DEPTH_M))
    seen[:, 2:] = depths
    return seen


def in_view(states: Array, camera: Array) -> Array:
    return observed((states[:, :3] - camera[:3, 3]) @ camera[:3, :3])


def jump_covariance(up: Array) -> Array:
    jump = np.outer(JUMP, up).ravel()
    return jump[:, None] * jump


def placed(seen: Array, variances: Array, camera: Array) -> tuple[Array, Array]:
    """The states and covariances of people who have just been seen for the first time."""
    states, covariances = np.zeros((len(seen), 6)), np.tile(EYE_6 * START_SPEED_M_S**2, (len(seen), 1, 1))
    states[:, :3] = np.column_stack([seen[:, :2] * seen[:, 2:], seen[:, 2]]) @ camera[:3, :3].T + camera[:3, 3]
    back = np.linalg.inv(_jacobians(seen, camera)[..., :3])
    covariances[:, :3, :3] = back * variances[:, None] @ back.swapaxes(1, 2)
    return states, covariances


def predicted(
    states: Array, covariances: Array, steps_s: Array, kept: Array, is_guessed: Array, camera: Array
) -> tuple[Array, Array]:
    """`kept` is the share of each one's velocity. A distance that `is_guessed` may change only slowly."""
    steps_s, transitions = steps_s[:, None, None], np.tile(EYE_6, (len(states), 1, 1))
    transitions[:, :3, 3:], transitions[:, 3:, 3:] = steps_s * EYE_3, kept[:, None, None] * EYE_3
    agility = EYE_3[None]
    if is_guessed.any():
        rays = states[:, :3] - camera[:3, 3]
        damping = GUESSED_DEPTH_DAMPING * is_guessed / ((rays * rays).sum(axis=1) + 1e-9)
        agility = agility - damping[:, None, None] * rays[:, :, None] * rays[:, None]
    spreads = ACCELERATION_M_S2**2 * ACCELERATION_LASTS_S * steps_s ** np.array([[3, 2], [2, 1]]) / [[3, 2], [2, 1]]
    noise = (spreads[:, :, None, :, None] * agility[:, None, :, None, :]).reshape(-1, 6, 6)
    return (transitions @ states[..., None])[..., 0], transitions @ covariances @ transitions.swapaxes(1, 2) + noise


def expected(states: Array, covariances: Array, jump: Array, camera: Array) -> tuple[Array, Array, Array]:
    """What the camera should see; its Jacobians; and its (2, N, 3, 3) covariances, without a jump and with one."""
    jacobians = _jacobians(seen := in_view(states, camera), camera)
    return seen, jacobians, jacobians @ np.array([covariances, covariances + jump]) @ jacobians.swapaxes(1, 2)


def corrected(
    states: Array, covariances: Array, seen: Array, variances: Array, jump: Array, camera: Array
) -> tuple[Array, Array]:
    """A jump is allowed for where it explains what is seen far better than gentle motion does."""
    view, jacobians, spreads = expected(states, covariances, jump, camera)
    misses, noise = (seen - view)[..., None], variances[:, None] * EYE_3
    gentle, sudden = inverses = np.linalg.inv(spreads + noise)
    has_jumped = misses.swapaxes(1, 2) @ (inverses[0] - inverses[1]) @ misses > JUMP_COST
    covariances = covariances + has_jumped * jump
    gains = covariances @ jacobians.swapaxes(1, 2) @ np.where(has_jumped, sudden, gentle)
    left = EYE_6 - gains @ jacobians
    return states + (gains @ misses)[..., 0], left @ covariances @ left.swapaxes(1, 2) + gains @ noise @ gains.swapaxes(
        1, 2
    )


def _jacobians(seen: Array, camera: Array) -> Array:
    """(N, 3, 6)."""
    jacobians, (right, down, ahead) = np.zeros((len(seen), 3, 6)), camera[:3, :3].T
    jacobians[:, :2, :3] = ([right, down] - seen[:, :2, None] * ahead) / seen[:, 2, None, None]
    jacobians[:, 2, :3] = ahead
    return jacobians

"""Between the core's dataclasses and their messages."""

import array
import importlib
from dataclasses import fields, replace
from functools import cache
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.labels import Roles
from har_ros.lens import Lens
from har_ros.observations import (
    CLOTHING_PARTS,
    Activity,
    Appearance,
    Bodies,
    Body,
    Crop,
    Crops,
    Event,
    Frame,
    Ground,
    ImuWindow,
    People,
    Person,
    Thumbnail,
    View,
)
from har_ros.recordings.outputs import Outputs
from har_ros.recordings.recorded_events import event_from
from har_ros.sensors.images import unpack
from har_ros.sensors.stamps import seconds
from har_ros.skeleton import Array
from har_ros.social.cues import Cues
from har_ros.vision.movenet import MoveNet


def _make(name: str, /, **fields: Any) -> Any:
    return _class_of(name)(**fields)


@cache
def _class_of(name: str) -> Any:
    package, _, kind = name.partition("/")
    return getattr(importlib.import_module(f"{package}.msg"), kind)


MESSAGES = Outputs(_make)
header, image, time, point, pose = MESSAGES.header, MESSAGES.image, MESSAGES.time, MESSAGES.point, MESSAGES.pose


def frame_message(frame: Frame, head: Header, sequence: int) -> msg.Frame:
    assert frame.channel is not None
    return msg.Frame(
        header=head,
        received=time(frame.received_s),
        sequence=sequence,
        colour=image(frame.colour, "bgr8", head),
        channel=image(frame.channel, "mono8", head),
        depth=Image() if frame.depth_m is None else image(frame.depth_m, "32FC1", head),
        lens=MESSAGES.lens(frame.lens),
    )


def frame_from(message: msg.Frame) -> Frame:
    depth_m = unpack(message.depth) if message.depth.width else None
    colour, channel = unpack(message.colour), unpack(message.channel)
    return Frame(*_times(message), colour, depth_m, _lens_from(message.lens), channel, message.header.frame_id)


def bodies_message(found: Bodies, head: Header) -> msg.Bodies:
    bodies = [MESSAGES.body(body) for body in found.bodies]
    return msg.Bodies(
        header=head,
        received=time(found.received_s),
        bodies=bodies,
        lens=MESSAGES.lens(found.lens),
        after_cut=found.after_cut,
    )


def bodies_from(message: msg.Bodies, view: View) -> Bodies:
    bodies = [_body_from(body) for body in message.bodies]
    return Bodies(*_times(message), bodies, _lens_from(message.lens), message.header.frame_id, message.after_cut, view)


def view_message(found: Bodies, head: Header, searched: Time) -> msg.View:
    return msg.View(
        header=head,
        received=time(found.received_s),
        searched=searched,
        was_searched=found.view.was_searched,
        camera_moves=found.view.camera_moves,
        floor=_plane_message(found.view.floor),
    )


def view_from(message: msg.View) -> Bodies:
    view = View(message.was_searched, message.camera_moves, _plane_from(message.floor))
    return Bodies(*_times(message), [], frame_id=message.header.frame_id, view=view)


def ground_message(ground: Ground, head: Header) -> msg.Ground:
    floor, moves = _plane_message(ground.floor), ground.camera_moves
    return msg.Ground(header=head, up=MESSAGES.xyz(ground.up), source=ground.source, floor=floor, camera_moves=moves)


def ground_from(message: msg.Ground) -> Ground:
    return Ground(xyz_from(message.up), _plane_from(message.floor), message.source, message.camera_moves)


def appearance_message(appearance: Appearance, head: Header) -> msg.Appearance:
    return msg.Appearance(
        header=head,
        received=time(appearance.received_s),
        silhouettes=image(appearance.silhouettes, "mono8", head),
        flow=image(appearance.flow.astype(np.float32), "32FC2", head),
        brisk_at=array.array("f", appearance.brisk_at.tobytes()),
        brisk=array.array("B", appearance.brisk.tobytes()),
        sift_at=array.array("f", appearance.sift_at.tobytes()),
        sift=array.array("B", appearance.sift.tobytes()),
        has_skeletons=appearance.has_skeletons,
    )


def appearance_from(message: msg.Appearance) -> Appearance:
    widths = {"brisk_at": 2, "brisk": 64, "sift_at": 2, "sift": 128}
    brisk_at, brisk, sift_at, sift = (np.array(getattr(message, name)).reshape(-1, n) for name, n in widths.items())
    maps = unpack(message.silhouettes), unpack(message.flow)
    return Appearance(*_times(message), *maps, brisk_at, brisk, sift_at, sift, message.has_skeletons)


def thumbnail_message(thumbnail: Thumbnail, head: Header) -> msg.Thumbnail:
    return msg.Thumbnail(
        header=head,
        received=time(thumbnail.received_s),
        grey=image(thumbnail.grey, "mono8", head),
        depth=Image() if thumbnail.depth_m is None else image(thumbnail.depth_m, "32FC1", head),
        lens=MESSAGES.lens(thumbnail.lens),
        edge_angle_rad=[] if thumbnail.edge_angle_rad is None else [thumbnail.edge_angle_rad],
    )


def thumbnail_from(message: msg.Thumbnail) -> Thumbnail:
    depth_m, lens = unpack(message.depth) if message.depth.width else None, _lens_from(message.lens)
    assert lens is not None
    return Thumbnail(*_times(message), unpack(message.grey), depth_m, lens, next(iter(message.edge_angle_rad), None))


def crops_message(found: Crops, head: Header) -> msg.Crops:
    crops = [
        msg.Crop(
            kind=one.kind,
            positions=list(map(point, one.positions)),
            reach_m=one.reach_m,
            embedding=one.embedding.astype(np.float32),
            states=one.states.astype(np.float32),
            age_s=float(one.age_s),
        )
        for one in found.crops
    ]
    return msg.Crops(header=head, received=time(found.received_s), crops=crops)


def crops_from(message: msg.Crops) -> Crops:
    crops = [
        Crop(one.kind, np.array(list(map(xyz_from, one.positions))), one.reach_m, one.embedding, one.states, one.age_s)
        for one in message.crops
    ]
    return Crops(*_times(message), crops)


def window_message(window: ImuWindow, frame_id: str) -> msg.ImuWindow:
    return msg.ImuWindow(
        header=header(window.stamp_s, frame_id),
        received=time(window.received_s),
        wearer=window.wearer,
        placement=window.placement,
        samples=window.samples.ravel().tolist(),
        mean=window.samples.mean(axis=0),
        deviation=window.samples.std(axis=0),
    )


def window_from(message: msg.ImuWindow) -> ImuWindow:
    return ImuWindow(*_times(message), message.wearer, message.placement, np.reshape(message.samples, (-1, 6)))


def people_from(message: msg.People, ground: Ground) -> People:
    camera = None
    if message.in_fixed_frame:
        rotation, camera = message.camera.orientation, np.eye(4)
        camera[:3, :3] = Rotation.from_quat([rotation.x, rotation.y, rotation.z, rotation.w]).as_matrix()
        camera[:3, 3] = xyz_from(message.camera.position)
    people = []
    for one in message.people:
        body, state = (
            _body_from(one.body),
            (xyz_from(one.position), xyz_from(one.velocity), np.reshape(one.covariance, (6, 6))),
        )
        people.append(Person(one.id, *state, body.joints, body.confidence, body.has_depth, one.visible))
    return People(*_times(message), people, camera, _lens_from(message.lens), ground)


def activity_from(message: msg.Activity, labels: msg.Labels) -> Activity:
    names = labels.actions if message.kind == message.ACTION else labels.interactions
    belief = dict(zip(names, message.probabilities, strict=False)) or {message.label: message.confidence}
    return Activity(message.kind, tuple(message.people), message.wearer, belief, message.event_id or None)


def roles_from(message: msg.LabelRoles) -> Roles:
    return Roles(*(tuple(getattr(message, one.name)) for one in fields(Roles)))


def cues_from(message: msg.Person) -> Cues:
    ray = (xyz_from(message.pointing_origin), xyz_from(message.pointing_direction)) if message.pointing else None
    return replace(Cues(*(getattr(message, one.name) for one in fields(Cues))), pointing=ray)


def located_from(message: msg.LocatedEvent) -> Event:
    position = tuple(xyz_from(message.position).tolist()) if message.has_position else ()
    return replace(event_from(message.event), position=position, areas=tuple(message.areas))


def _times(message: Any) -> tuple[float, float]:
    return seconds(message.header.stamp), seconds(message.received)


def xyz_from(vector: Any) -> Array:
    return np.array([vector.x, vector.y, vector.z])


def _plane_message(plane: Array | None) -> list[float]:
    return [] if plane is None else plane.tolist()


def _plane_from(values: Any) -> Array | None:
    return np.array(values) if len(values) == 4 else None


def _lens_from(message: msg.Lens) -> Lens | None:
    return (
        Lens(message.width, message.height, message.fx, message.fy, message.cx, message.cy) if message.width else None
    )


def _body_from(message: msg.Body) -> Body:
    joints = np.array([(joint.x, joint.y, joint.z) for joint in message.joints])
    unseen = [np.nan] * (3 * len(CLOTHING_PARTS) - len(message.clothing))
    clothing = np.reshape([*message.clothing, *unseen], (-1, 3)) if message.clothing else None
    source_id = None if message.source_id == msg.Body.NO_SOURCE_ID else message.source_id
    # The message has no field for whose scores these are. Only the `body` stage's own network comes with an image.
    thresholds = None if clothing is None else MoveNet.score_thresholds
    return Body(joints, np.array(message.confidence, float), message.has_depth, source_id, clothing, thresholds)

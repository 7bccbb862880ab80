"""The phrases that each question's answers start from, and the described labels that ship."""

from har_ros.observations import IDLE


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.replace("\n", ",").split(",") if phrase.strip()]


STATES = {
    "other": _phrases("""
        a person standing, a person walking, a person sitting on a chair, a person bending over, a person crouching
        a person kneeling at work, two people standing together, a close-up of a person, a person playing sports
        an empty room, an empty floor, an empty bed, an empty sofa, furniture, clothes and bags on the floor, a street
        a dog lying on the floor, a person working under a car, a scene from a film, a person jumping, a person climbing
        a person sitting on a bed, a person sitting on a sofa
    """),
    "lying": _phrases("""
        a person lying on the floor, a person who has fallen on the floor, a person lying unconscious on the ground
        a person lying face down on the floor, an old person collapsed on the floor
    """),
    "sitting": _phrases("a person sitting on the floor, a person sitting on the ground"),
    "on_furniture": _phrases("""
        a person lying on a bed, a person lying on a sofa, a person sleeping in bed, a person reclining in an armchair
    """),
    "picture": _phrases("""
        a poster on a wall, a framed photo hanging on a wall, a television screen on a wall
        a picture of a person on a wall, a screen showing a film
    """),
}
HANDS = {
    IDLE: _phrases("""
        a person, a person talking, a person touching their face, a person scratching their head, a person waving
        a person smoking, a person brushing their teeth, a person eating, a person looking at a phone in their hand
        a person taking a photo, a person gesturing with their hands, a person resting their chin on their hand
        a person pointing, a person clapping, a person reading, a person working with their hands, a person blowing
        a person pouring a drink, a person adjusting their glasses, a person using sign language, a person standing
    """),
    "drink": _phrases("a person drinking, a person drinking from a cup, a person drinking from a bottle"),
    "phone": _phrases("a person talking on the phone, a person holding a phone to their ear"),
    "offer": _phrases(
        "a person holding out an object to you, a person offering their hand, a person handing over something"
    ),
}
PAIRS = {
    IDLE: _phrases("""
        two people talking, two people standing next to each other, people walking, one person standing alone
        a close-up of a person, people sitting together, two people giving a high five, two people kissing
        an empty room, a street, people in a shop, a person lying on the floor, people working together
        a person playing sports, a person helping another to walk, a crowd, a person pointing at another
    """),
    "handshake": _phrases("two people shaking hands, a handshake"),
    "hug": _phrases("two people hugging, an embrace"),
    "exchange": _phrases("a person handing an object to another person"),
    "kick": _phrases("a person kicking another person"),
    "punch": _phrases("a person punching another person, people fighting, a violent brawl"),
    "push": _phrases("a person shoving another person"),
}
DESCRIBED = {
    "clean": "cleaning",
    "cook": "cooking",
    "eat": "eating",
    "read": "reading",
    "sleep": "sleeping",
    "use_computer": "using a computer",
    "write": "writing",
}
# What a described label is held against.
ORDINARY = _phrases("""
    standing, standing still, standing in a room, standing in a corridor, standing outdoors, waiting, walking
    walking through a room, walking down a street, walking away, entering a room, leaving, running, hurrying, sitting
    sitting on a chair, sitting on a sofa, sitting at a table, sitting at a desk, sitting on the floor, sitting on a bed
    lying down, resting, doing nothing, thinking, looking around, looking at the camera, looking out of a window
    posing for a photo, smiling, laughing, crying, shouting, talking, talking to someone, listening, giving a speech
    in a meeting, gesturing, pointing, waving, clapping, raising a hand, crossing their arms, touching their face
    bending over, crouching, kneeling, stretching, leaning against a wall, turning around, falling, getting up
    reaching for something, picking something up, putting something down, holding something, carrying a bag
    carrying a box, opening a door, opening a cupboard, searching for something, climbing stairs, pushing something
    shaking hands, hugging, kissing, fighting, dancing, singing, playing, playing with a child, playing with a pet
    playing a game, playing an instrument, playing sports, exercising, jumping, swimming, riding, driving, travelling
    drinking, eating, pouring a drink, setting a table, preparing food, shopping, paying, queueing, smoking
    talking on the phone, looking at a phone, taking a photo, watching television, looking at a screen, typing
    reading, writing, drawing, studying, teaching, working, working in an office, working in a laboratory
    working outdoors, using a tool, repairing something, building something, tidying up, doing laundry, washing
    washing their hands, brushing their teeth, combing their hair, getting dressed, putting on shoes, sewing
    taking medicine, helping someone, using a wheelchair, walking with a stick, in a kitchen, in a living room
    in a bedroom, in a bathroom, in a garden, in a park, in a shop, in a crowd
    near an animal, near a vehicle, by the water
""")

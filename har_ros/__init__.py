"""Who is there, what each person is doing, and what two people are doing to each other."""

from pkgutil import extend_path

# From a checkout, this finds the generated `har_ros.msg` in the install space.
__path__ = extend_path(__path__, __name__)

"""Hand the version, requirements and extras in settings.ini to setuptools."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import setup

settings = ConfigParser(default_section="")
settings.read(Path(__file__).with_name("settings.ini"), encoding="utf-8")

setup(
    version=settings["DEFAULT"]["version"],
    install_requires=settings["DEFAULT"]["requirements"].split(),
    extras_require={name: value.split() for name, value in settings["extras"].items()},
)

from django.apps import apps
from django.test import SimpleTestCase


class Installed(SimpleTestCase):
    def test_the_app_is_installed(self):
        self.assertTrue(apps.is_installed("django.contrib.contenttypes"))


class Models(SimpleTestCase):
    def test_the_model_is_known(self):
        self.assertEqual(apps.get_model("contenttypes.ContentType").__name__, "ContentType")

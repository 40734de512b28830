import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from mdmissing.datasets import DatasetUnavailableError, Download, credits, load

# Rows, features and classes, as the data sets' own descriptions give them.
SIZES = {
    "iris": (150, 4, 3),
    "wine": (178, 13, 3),
    "digits": (1797, 64, 10),
    "breast_cancer": (569, 30, 2),
    "penguins": (344, 7, 3),
    "dermatology": (358, 34, 6),
    "balance": (625, 4, 3),
    "haberman": (306, 3, 2),
    "cleveland": (297, 13, 5),
    "segment": (2310, 19, 7),
    "vowel": (990, 10, 11),
    "movement_libras": (360, 90, 15),
    "ionosphere": (351, 33, 2),
    "satimage": (6435, 36, 6),
    "vehicle": (846, 18, 4),
    "banknote": (1372, 4, 2),
    "transfusion": (748, 4, 2),
    "skin": (245057, 3, 2),
    "letter": (20000, 16, 26),
    "housing": (506, 12, 229),
    "bankruptcy": (250, 6, 2),
    "sensorless": (2200, 48, 11),
}
CONTENT = b"1,2,3\n"


@pytest.mark.parametrize("name", credits().index)
def test_table_has_its_published_size(name):
    X, y = load(name)
    assert (*X.shape, y.nunique()) == SIZES[name]
    assert X.attrs["credit"] == credits()[name]
    if name != "penguins":
        assert all(dtype.kind in "if" for dtype in X.dtypes) and X.notna().all().all()


def test_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="'pinguins'.*penguins"):
        load("pinguins")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Serve one file on loopback; yield its Download and the paths requested so far."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *args):
            requests.append(self.path)

    (tmp_path / "table.csv").write_bytes(CONTENT)
    monkeypatch.setenv("MDMISSING_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("MDMISSING_OFFLINE", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/table.csv"
        yield Download(url, "table.csv", hashlib.sha256(CONTENT).hexdigest()), requests
        server.shutdown()


def test_a_file_is_downloaded_once(served):
    download, requests = served
    assert download.fetch().read_bytes() == download.fetch().read_bytes() == CONTENT
    assert requests == ["/table.csv"]


@pytest.mark.filterwarnings("ignore:SHA256 checksum")
def test_a_damaged_copy_is_replaced(served):
    download, _ = served
    download.fetch().write_bytes(b"damaged")
    assert download.fetch().read_bytes() == CONTENT


def test_a_download_with_the_wrong_hash_is_not_kept(served, tmp_path):
    download, _ = served
    (tmp_path / "table.csv").write_bytes(b"something else")
    with pytest.raises(DatasetUnavailableError, match="checksum"):
        download.fetch()
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("offline", ["0", "1"])
def test_the_error_says_what_to_fetch_and_where_to_put_it(served, tmp_path, monkeypatch, offline):
    download, requests = served
    (tmp_path / "table.csv").unlink()
    monkeypatch.setenv("MDMISSING_OFFLINE", offline)
    with pytest.raises(DatasetUnavailableError) as caught:
        download.fetch()
    assert download.url in str(caught.value)
    assert str(tmp_path / "cache" / "table.csv") in str(caught.value)
    assert len(requests) == (offline == "0")

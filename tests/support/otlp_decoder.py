"""Runs under the Python that has opentelemetry-proto, and turns requests into JSON, one a line."""
import json
import sys

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.profiles.v1development import profiles_service_pb2 as service


def decode(body):
    request = service.ExportProfilesServiceRequest.FromString(body)
    size = request.ByteSize()
    request.DiscardUnknownFields()
    if request.ByteSize() != size:
        raise DecodeError("it has fields of another version")
    return MessageToDict(request, preserving_proto_field_name=True,
                         always_print_fields_with_no_presence=True)


for line in sys.stdin:
    try:
        print(json.dumps(decode(bytes.fromhex(line))), flush=True)
    except DecodeError as error:
        print(json.dumps({"error": str(error)}), flush=True)

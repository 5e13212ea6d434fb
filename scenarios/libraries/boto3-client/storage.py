import os

import boto3

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def connect():
    session = boto3.Session(aws_access_key_id="none", aws_secret_access_key="none", region_name="us-east-1")
    return session.client("s3", endpoint_url="http://127.0.0.1:9000")

# The shell blocks of release 0.1.0's integration guide. They must keep running: never edit them.

SITE=${COBBTRACK_URL:-http://127.0.0.1:8000}
TOKEN=$(cobbtrack token "Our EHR")
api() { curl --silent --show-error --fail-with-body --header "Authorization: Bearer $TOKEN" "$@"; }
PATIENT=$(api "$SITE/api/v1/patients/" --header "Content-Type: application/json" \
  --data '{"mrn": "12345", "name": "Ada Lovelace", "birth_date": "2012-01-01", "sex": "F"}' | jq -r .id)

STUDY=$(api "$SITE/api/v1/studies/" --header "Idempotency-Key: order-881" \
  --form patient="$PATIENT" --form file=@film.dcm --form posture=standing --form in_brace=false | jq -r .id)

while api "$SITE/api/v1/studies/$STUDY/" | jq -e '.status == "queued" or .status == "running"' >/dev/null; do sleep 1; done
api "$SITE/api/v1/studies/$STUDY/" | jq '{status, message, review_status, major_angle, curves}'
api "$SITE/api/v1/patients/?mrn=12345" | jq '.results[0]'
api "$SITE/api/v1/patients/$PATIENT/trend/" | jq .summary
api "$SITE/api/v1/alerts/?patient=$PATIENT&state=open&state=acknowledged" | jq '.results[].sentence'
api "$SITE/api/v1/patients/$PATIENT/report/" --output report.pdf
api "$(api "$SITE/api/v1/studies/$STUDY/" | jq -r '.radiographs[0].files.overlay')" --output overlay.jpg
api "$SITE/api/v1/treatments/" --data patient="$PATIENT" --data kind=brace --data started_on=2024-01-15 | jq .id
SINCE=$(api "$SITE/api/v1/measurements/?limit=1" | jq -r .poll_from)
api "$SITE/api/v1/measurements/?updated_since=$SINCE" | jq '.results[] | {id, version, is_current, is_voided, major_angle}'
api "$SITE/fhir/metadata" | jq -c '[.rest[0].resource[].type]'
api "$SITE/fhir/Patient?identifier=12345" | jq '.entry[0].resource.id'
api "$SITE/fhir/Observation?patient=$PATIENT&code=285285000&date=ge2020-01-01" | jq '.entry[].resource | {status, valueQuantity}'
EHR=${EHR:-https://ehr.example.org}
SECRET=$(cobbtrack webhook "$EHR/cobbtrack")
DICOM_PORT=${DICOM_PORT:-11112}
COBBTRACK_DICOM_SENDERS=PACS cobbtrack dicom-receive --port "$DICOM_PORT" &
until echoscu --quiet --aetitle PACS 127.0.0.1 "$DICOM_PORT"; do sleep 1; done
storescu --aetitle PACS --call COBBTRACK 127.0.0.1 "$DICOM_PORT" next.dcm
kill $!
MEASUREMENT=$(api "$SITE/api/v1/studies/$STUDY/" | jq -r '.radiographs[0].measurement')
api "$SITE/api/v1/measurements/$MEASUREMENT/sr/" --output report.dcm

FROM python:3.14-slim
ARG EXTRAS=celery,s3
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt "/source[$EXTRAS]" \
    && rm -r /source \
    && useradd --create-home arsa \
    && install -d -o arsa -m 700 /files
USER arsa
WORKDIR /home/arsa
ENV ARSA_FILES=/files PYTHONUNBUFFERED=1
CMD ["arsa", "serve", "--host", "0.0.0.0", "--port", "8000", "--no-browser"]

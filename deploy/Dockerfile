# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:24-slim
COPY --from=build /tmp/docket-mcp-*.tgz /tmp/
RUN npm install --global /tmp/docket-mcp-*.tgz \
    && npm cache clean --force \
    && install -d -o node -g node -m 700 /data
USER node
VOLUME /data
EXPOSE 8780
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["node", "-e", "fetch('http://127.0.0.1:8780/health').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
# It will not start without PUBLIC_URL=https://… in the environment, or --insecure as an argument.
ENTRYPOINT ["docket", "serve", "--host", "0.0.0.0", "--port", "8780", "--data", "/data", "--no-link"]
